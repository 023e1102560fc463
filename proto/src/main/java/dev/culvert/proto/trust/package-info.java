/** Certificates, grants and the TLS between the parts. */
package dev.culvert.proto.trust;
