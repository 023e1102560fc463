/** Addresses, channels and errors of the gRPC calls between the parts. */
package dev.culvert.proto.wire;
