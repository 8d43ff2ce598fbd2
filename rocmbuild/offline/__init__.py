"""The folder that ``fetch`` fills and ``build --offline`` reads, and the proxy that does both."""

from rocmbuild.offline._folder import FetchManifest, OfflineFolder
from rocmbuild.offline._proxy import Proxy
