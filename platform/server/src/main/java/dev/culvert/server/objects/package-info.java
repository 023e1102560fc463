/** The API of object types and objects, with subscriptions. */
package dev.culvert.server.objects;
