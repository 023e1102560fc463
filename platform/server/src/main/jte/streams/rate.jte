@import dev.culvert.server.streams.StreamReport
@param StreamReport stream
<span data-rate="${stream.rid()}" data-count="${stream.events()}">…</span>
