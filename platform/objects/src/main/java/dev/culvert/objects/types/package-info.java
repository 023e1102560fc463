/** Object types: their definitions, and what a redefinition does to what is stored. */
package dev.culvert.objects.types;
