/** A tunnel's frames, compression and connection. */
package dev.culvert.proto.tunnel;
