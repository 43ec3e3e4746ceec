const WINDOW_BYTES = 4 * 1024 * 1024;

/**
 * HTTP/2 lets 64 KiB through for each turn of our event loop, which is less than a busy instance appends in one, so
 * its feed would fall further and further behind. grpc-js has an option for this, but the client passes none on.
 * A channel reads its options when it first connects.
 */
export function widenWindow<Channel>(channel: Channel): Channel {
  const { options } = (channel as { internalChannel: { options: Record<string, unknown> } }).internalChannel;
  options['grpc-node.flow_control_window'] = WINDOW_BYTES;
  return channel;
}
