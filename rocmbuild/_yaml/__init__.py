"""Read YAML: every file becomes a typed model, or an error with its file and line.

Scalars stay text until the model asks for another type, so ``3.10`` is never the number 3.1.
A null or blank value means that its key is not set.
"""

from rocmbuild._yaml._document import Document, load, load_table
from rocmbuild._yaml._files import file_error, read_bytes, read_text
from rocmbuild._yaml._types import ANY_CASE, COMMA_LIST, VERBATIM, Line, Model, Name, Word, split_by
from rocmbuild._yaml._visit import find, rewrite
