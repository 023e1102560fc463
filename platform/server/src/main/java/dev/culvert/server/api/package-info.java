/** The HTTP server: declaring routes, authorising calls, errors and the OpenAPI document. */
package dev.culvert.server.api;
