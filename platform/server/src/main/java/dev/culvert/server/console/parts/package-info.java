/** What many pages share: lists, cells, states and forms of definitions. */
package dev.culvert.server.console.parts;
