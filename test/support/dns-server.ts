import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { isIPv4 } from 'node:net';
import packet from 'dns-packet';

/** A name's addresses, or a way to fail. */
type Records = string[] | 'silent' | 'servfail';

interface Quirks {
  /** Leaves queries of this type unanswered. */
  ignore?: 'A' | 'AAAA';
  delayMs?: number;
}

const SERVFAIL = 2;
const NXDOMAIN = 3;

export type DnsServer = Awaited<ReturnType<typeof startDnsServer>>;

/** A name server on loopback. A name that was never set does not exist. */
export async function startDnsServer() {
  const zone = new Map<string, { records: Records; ttl: number } & Quirks>();
  const queries: { name: string; type: string }[] = [];
  const socket = createSocket({ type: 'udp4', recvBufferSize: 1 << 20 });
  let open = true;

  socket.on('message', (message, from) => {
    const { id, questions } = packet.decode(message);
    const { name, type } = questions[0];
    queries.push({ name: name.toLowerCase(), type });
    const entry = zone.get(name.toLowerCase());
    if (entry?.records === 'silent' || entry?.ignore === type) return;

    const code = !entry ? NXDOMAIN : entry.records === 'servfail' ? SERVFAIL : 0;
    const answers = (Array.isArray(entry?.records) ? entry.records : [])
      .filter((address) => type === (isIPv4(address) ? 'A' : 'AAAA'))
      .map((data) => ({ name, type, ttl: entry!.ttl, data }));
    const flags = packet.RECURSION_DESIRED | packet.RECURSION_AVAILABLE | code;
    const reply = packet.encode({ type: 'response', id, flags, questions, answers });
    const send = () => open && socket.send(reply, from.port, from.address);
    if (entry?.delayMs) setTimeout(send, entry.delayMs).unref();
    else send();
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');

  return {
    /** For DNS_SERVERS. */
    address: `127.0.0.1:${socket.address().port}`,
    queries,
    /** With the default TTL of 0, the very next lookup sees a change. */
    set(name: string, records: Records, ttl = 0, quirks: Quirks = {}) {
      zone.set(name, { records, ttl, ...quirks });
    },
    async close() {
      open = false;
      await once(socket.close(), 'close');
    },
  };
}
