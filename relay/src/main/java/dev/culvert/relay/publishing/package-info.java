/** Passes publishers' calls on to the server. */
package dev.culvert.relay.publishing;
