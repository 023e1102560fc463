/** The site's end of tunnels: checks a grant, dials the source and copies bytes. */
package dev.culvert.agent.tunnel;
