/**
 * The web console's frame: sessions, access, the menu and rendering. Each feature's pages have a
 * package below.
 */
package dev.culvert.server.console;
