"""The folder that ``fetch`` fills and ``build --offline`` reads, and the proxy that does both."""

from rocmbuild.offline._folder import Contents as Contents
from rocmbuild.offline._folder import Folder as Folder
from rocmbuild.offline._proxy import Proxy as Proxy

__all__: list[str] = []
