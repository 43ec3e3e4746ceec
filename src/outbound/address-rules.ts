import { isIPv4, isIPv6 } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** Azure serves each machine's own configuration from this address, although it lies in a public range. */
const AZURE_HOST_AGENT = '168.63.129.16';

/** Gives the test for whether a delivery may go to an address: it is public, or in one of these CIDRs. */
export function addressRule(allowedPrivateNetworks: readonly string[]): (address: string) => boolean {
  const networks = allowedPrivateNetworks.map((cidr) => ipaddr.parseCIDR(cidr));
  const isListed = (address: Address) =>
    networks.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits));

  return (text) => {
    const address = destinationOf(text);
    return address !== undefined && (isPublic(address) || isListed(address));
  };
}

/** Where packets end up: an IPv6 address that only wraps an IPv4 one is judged as that one. */
function destinationOf(text: string): Address | undefined {
  if (isIPv4(text)) return ipaddr.IPv4.parse(text);
  // The URL parser spells it in hex. ipaddr.js would read `::1.2.3.4` as `::ffff:1.2.3.4`, which is another address.
  const hex = isIPv6(text) && URL.parse(`https://[${text}]`)?.hostname.slice(1, -1);
  if (!hex) return undefined;
  const address = ipaddr.IPv6.parse(hex);
  const wraps = address.isIPv4MappedAddress() || address.match(NAT64);
  return wraps ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

function isPublic(address: Address): boolean {
  // ipaddr.js calls whatever it does not know `unicast`, unassigned IPv6 space included.
  if (address.range() !== 'unicast') return false;
  return address.kind() === 'ipv6' ? address.match(GLOBAL_IPV6) : address.toString() !== AZURE_HOST_AGENT;
}
