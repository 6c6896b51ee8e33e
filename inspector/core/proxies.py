"""Finds a client's address behind trusted reverse proxies."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network


def proxy_networks(setting: str | None) -> list[Network]:
    """Read addresses and ranges that are separated by commas or spaces, or `off`."""
    if (setting or "").strip().lower() == "off":
        return []
    networks = []
    for word in (setting or "").replace(",", " ").split():
        try:
            network = ip_network(word if "/" in word else _address(word), strict=False)
        except ValueError:
            raise ValueError(
                f"{word!r} is no IP address or range. Give them like 127.0.0.1,10.0.8.0/24, or off"
            ) from None
        if not network.prefixlen:
            raise ValueError(f"{word} would let every client choose its own address")
        networks.append(network)
    return networks


def client_address(peer: str, forwarded_for: str, proxies: Sequence[Network]) -> str:
    """Follow X-Forwarded-For from its end, only while a trusted proxy vouches for the next hop."""
    client = _address(peer)
    for hop in reversed(forwarded_for.split(",")):
        if not any(client in network for network in proxies):
            break
        try:
            client = _address(hop)
        except ValueError:
            break
    return str(client)


def _address(text: str) -> IPv4Address | IPv6Address:
    """Read an address, which some proxies write with its port or in its IPv6 form."""
    text = text.strip(' \t"')
    ported = re.fullmatch(r"\[(.*)\](?::\d+)?|([\d.]+):\d+", text)
    address = ip_address((ported[1] or ported[2] or "" if ported else text).partition("%")[0])
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
