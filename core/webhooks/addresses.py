"""Where a webhook may go. A project's admin must not be able to reach the operator's network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from textocr.errors import InputError

type Address = IPv4Address | IPv6Address
type Network = IPv4Network | IPv6Network

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Public by its number, but inside Azure it is the host's own agent.
_AZURE_HOST = IPv4Address("168.63.129.16")


def _destination(address: Address) -> Address:
    """Some IPv6 addresses are only a way to write an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def is_allowed(address: str, networks: Iterable[Network]) -> bool:
    """Whether it is on the public internet, or in one of the operator's `networks`."""
    real = _destination(ip_address(address))
    if any(real in network for network in networks):
        return True
    if isinstance(real, IPv6Address):
        return real.is_global and real in _GLOBAL_UNICAST
    return real.is_global and not real.is_multicast and real != _AZURE_HOST


def check(addresses: Iterable[str], networks: Iterable[Network]) -> None:
    """All of a host's addresses must pass. The refusal does not give away which did not."""
    if not all(is_allowed(address, networks) for address in addresses):
        raise InputError(
            "That is a private address. The operator can allow it with TEXTOCR_WEBHOOK_NETWORKS."
        )
