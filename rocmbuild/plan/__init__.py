"""From a request to a frozen plan. Nothing here needs Docker or the network."""

from rocmbuild.plan._offers import Offer, offers
from rocmbuild.plan._plan import Plan
from rocmbuild.plan._request import Request
from rocmbuild.plan._resolve import Resolution, resolve

__all__ = ["Offer", "Plan", "Request", "Resolution", "offers", "resolve"]
