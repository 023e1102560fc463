/** The console's pages for object types and objects. */
package dev.culvert.server.console.objects;
