import { unescape } from 'node:querystring';
import { type Credentials, EventStoreDBClient } from '@eventstore/db-client';
import { StreamsClient } from '@eventstore/db-client/generated/streams_grpc_pb.js';
import { widenWindow } from './wide-window.js';

/** The client keeps these to itself and its subclasses, which `connectionString` cannot make. */
type Internals = { getChannel: EventStoreDBClient['getChannel']; callArguments: EventStoreDBClient['callArguments'] };

export interface Route {
  grpc: StreamsClient;
  callArguments: () => ReturnType<Internals['callArguments']>;
}

const URL_PARTS = /^(?:esdb|kurrentdb|kurrent|kdb)(\+discover)?:\/\/(?:((?:(?!\?\w+=).)*)@)?([^/?@]+)\/?(?:\?(.*))?$/i;

/** Discovery must fit into a call's deadline. The caller repeats it. */
const DEFAULTS = 'maxDiscoverAttempts=1&discoveryInterval=1&gossipTimeout=1';

/** A connection string. The client gets it without the password, since it quotes the string in its warnings. */
export class Address {
  readonly hosts: string;
  private readonly scheme: string;
  private readonly options: string;
  private readonly credentials?: Credentials;

  constructor(url: string) {
    const [, discover, user, hosts, options] = URL_PARTS.exec(url.trim()) ?? [];
    if (!hosts) throw new Error('The EventStoreDB URL must look like esdb://user:password@host:2113');
    this.scheme = discover ? 'esdb+discover' : 'esdb';
    this.hosts = hosts;
    this.options = options ? `${DEFAULTS}&${options}` : DEFAULTS;
    if (user) {
      const [username = '', ...password] = user.split(':').map((part) => unescape(part));
      this.credentials = { username, password: password.join(':') };
    }
    try {
      this.client();
    } catch (cause) {
      throw new Error(`The EventStoreDB URL cannot be used: ${(cause as Error).message}`, { cause });
    }
  }

  /** Finds the leader, unless a node has named it. */
  async route(leader?: string): Promise<Route> {
    if (leader) return this.open(this.client(leader));
    // A failed discovery does not say why. A call to one of the nodes will.
    const nodes = this.hosts.split(',');
    const anyNode = nodes[Math.floor(Math.random() * nodes.length)];
    return this.open(this.client()).catch(() => this.open(this.client(anyNode)));
  }

  private client(node?: string): Internals {
    const server = node ? `esdb://${node}` : `${this.scheme}://${this.hosts}`;
    return EventStoreDBClient.connectionString(`${server}?${this.options}`) as unknown as Internals;
  }

  private async open(client: Internals): Promise<Route> {
    const channelOverride = widenWindow(await client.getChannel());
    return {
      grpc: new StreamsClient('', undefined as never, { channelOverride }),
      // Without `requiresLeader` a follower would answer, with what may be stale.
      callArguments: () =>
        client.callArguments({ credentials: this.credentials, requiresLeader: true }, { deadline: Infinity }),
    };
  }
}
