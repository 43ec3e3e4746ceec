import { BlockList } from 'node:net';
import fc from 'fast-check';
import { addressRule } from '../../src/outbound/address-rules.js';

const seeded = { seed: 1918, numRuns: 1000 };
const isAllowed = addressRule([]);

const NOT_PUBLIC =
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3'
    .split(' ')
    .map((cidr) => cidr.split('/'));

describe('an address', () => {
  test.each(['8.8.8.8', '172.32.0.1', '100.128.0.1', '2606:4700::1', '64:ff9b::808:808', '::ffff:8.8.8.8'])(
    '%s is public',
    (address) => expect(isAllowed(address)).toBe(true),
  );

  test.each([
    '168.63.129.16',
    '255.255.255.255',
    '::',
    '::1',
    '::127.0.0.1',
    '::8.8.8.8',
    '::ffff:127.0.0.1',
    '::ffff:0:7f00:1',
    '64:ff9b::a00:1',
    '64:ff9b:1::808:808',
    '2002:7f00:1::',
    '2001::1',
    '2001:db8::1',
    '3fff::1',
    '4000::1',
    'fc00::1',
    'fe80::1',
    'fec0::1',
    'ff02::1',
    '2606:4700::1%eth0',
    '010.8.8.8',
    'example.com',
    '',
  ])('%j is not public', (address) => expect(isAllowed(address)).toBe(false));

  test('anywhere in a private or reserved IPv4 range is not public', () => {
    fc.assert(
      fc.property(fc.constantFrom(...NOT_PUBLIC), fc.nat(), ([base, bits], offset) => {
        const bytes = Buffer.from(base.split('.').map(Number));
        bytes.writeUInt32BE(bytes.readUInt32BE() + (offset % 2 ** (32 - Number(bits))));
        expect(isAllowed(bytes.join('.'))).toBe(false);
      }),
      seeded,
    );
  });

  test('wrapped in IPv6 is judged as the IPv4 address inside', () => {
    fc.assert(
      fc.property(fc.ipV4(), fc.constantFrom('::ffff:', '0:0:0:0:0:FFFF:', '64:ff9b::'), (address, prefix) => {
        expect(isAllowed(prefix + address)).toBe(isAllowed(address));
      }),
      seeded,
    );
  });

  test('of IPv6 outside the global range is not public', () => {
    const possiblyPublic = new BlockList();
    possiblyPublic.addSubnet('2000::', 3, 'ipv6');
    possiblyPublic.addSubnet('::ffff:0:0', 96, 'ipv6');
    fc.assert(
      fc.property(fc.ipV6(), (address) => possiblyPublic.check(address, 'ipv6') || !isAllowed(address)),
      seeded,
    );
  });

  test('in a listed network is allowed, and its neighbours are not', () => {
    const addresses = ['10.1.2.3', '::ffff:10.1.2.3', 'fd00:1::5', '8.8.8.8', '10.2.0.1', 'fd00:2::5', '127.0.0.1'];
    expect(addresses.filter(addressRule(['10.1.0.0/16', 'fd00:1::/32']))).toEqual(addresses.slice(0, 4));
  });
});
