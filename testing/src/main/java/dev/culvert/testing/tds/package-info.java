/** A scripted responder that speaks SQL Server's protocol. */
package dev.culvert.testing.tds;
