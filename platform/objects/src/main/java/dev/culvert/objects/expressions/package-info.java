/** CEL, for derived properties and automations. */
package dev.culvert.objects.expressions;
