/** Commands for object types, their datasources and objects. */
package dev.culvert.cli.objects;
