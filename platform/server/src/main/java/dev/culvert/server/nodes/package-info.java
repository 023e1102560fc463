/** How the platform's own processes join, and what each may call. */
package dev.culvert.server.nodes;
