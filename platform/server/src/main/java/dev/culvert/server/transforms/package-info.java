/** The API of transforms. */
package dev.culvert.server.transforms;
