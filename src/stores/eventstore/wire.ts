import protobuf from 'protobufjs';

/**
 * The fields that the log uses of the server's Read and BatchAppend calls. The client's own versions of these will not
 * do: its reads take no filter and no deadline, and a failure amid its batch appends can end the process.
 * Fields that are left out here are skipped unread, and a one-of is written as optional fields.
 */
const { root } = protobuf.parse(`
  syntax = "proto2";
  message Empty {}
  message Id { optional string text = 2; }
  message Name { optional string text = 3; }
  message Place { optional uint64 commit = 1; optional uint64 prepare = 2; }
  message Header { optional string name = 1; optional string value = 2; }

  message ReadRequest { optional Query query = 1; }
  message Query {
    optional InStream stream = 1; optional InAll all = 2; optional bool backwards = 3;
    optional uint64 count = 5; optional Empty subscribe = 6;
    optional Filter filter = 7; optional Empty unfiltered = 8; optional IdFormat ids = 9;
  }
  message InStream { optional Name name = 1; optional uint64 revision = 2; optional Empty end = 4; }
  message InAll { optional Place place = 1; optional Empty start = 2; optional Empty end = 3; }
  message Filter { optional Prefix type = 2; optional uint32 window = 3; optional uint32 windowsPerCheckpoint = 5; }
  message Prefix { optional string text = 2; }
  message IdFormat { optional Empty structured = 1; }

  message ReadReply { optional Found found = 1; }
  message Found { optional Recorded event = 1; }
  message Recorded {
    optional Name stream = 2; optional uint64 revision = 3; optional uint64 position = 5;
    repeated Header headers = 6; optional string meta = 7; optional bytes data = 8;
  }

  message AppendRequest {
    optional Id id = 1; optional Target target = 2; repeated Proposed events = 3; optional bool whole = 4;
  }
  message Target { optional Name stream = 1; optional uint64 revision = 2; optional Empty absent = 3; optional Empty any = 4; }
  message Proposed { optional Id id = 1; repeated Header headers = 2; optional bytes meta = 3; optional bytes data = 4; }

  message AppendReply { optional Id id = 1; optional Refusal refusal = 2; optional Empty success = 3; }
  message Refusal { optional string message = 2; optional Detail detail = 3; }
  message Detail { optional string type = 1; }
`);

export type Empty = Record<string, never>;
type Text = { text: string };
type Header = { name: string; value: string };
type Uint64 = { toNumber(): number };

export interface Query {
  stream?: { name: Text; revision?: number; end?: Empty };
  all?: { place?: { commit: number; prepare: number }; start?: Empty; end?: Empty };
  backwards?: boolean;
  count?: number;
  subscribe?: Empty;
  filter?: { type: Text; window: number; windowsPerCheckpoint: number };
}

export interface Recorded {
  stream: Text;
  revision: Uint64;
  position: Uint64;
  headers: Header[];
  meta: string;
  data: Buffer;
}

export interface Target {
  stream: Text;
  revision?: number;
  absent?: Empty;
  any?: Empty;
}

export interface Proposed {
  id: Text;
  headers: Header[];
  meta?: Buffer;
  data: Buffer;
}

export interface AppendRequest {
  id: Text;
  target: Target;
  events: Proposed[];
  whole: true;
}

export interface AppendReply {
  id: Text | null;
  refusal: { message: string; detail: { type: string } | null } | null;
  success: Empty | null;
}

const [readRequest, readReply, appendRequest, appendReply] = [
  root.lookupType('ReadRequest'),
  root.lookupType('ReadReply'),
  root.lookupType('AppendRequest'),
  root.lookupType('AppendReply'),
];

export const READ = [
  '/event_store.client.streams.Streams/Read',
  (query: Query) =>
    readRequest
      .encode({ query: { ...query, ...(!query.filter && { unfiltered: {} }), ids: { structured: {} } } })
      .finish() as Buffer,
  (bytes: Buffer) => readReply.decode(bytes) as unknown as { found: { event: Recorded | null } | null },
] as const;

export const BATCH_APPEND = [
  '/event_store.client.streams.Streams/BatchAppend',
  (request: AppendRequest) => appendRequest.encode(request).finish() as Buffer,
  (bytes: Buffer) => appendReply.decode(bytes) as unknown as AppendReply,
] as const;
