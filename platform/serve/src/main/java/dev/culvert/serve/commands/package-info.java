/** Adds {@code serve}, {@code backup} and {@code restore} to the {@code culvert} program. */
package dev.culvert.serve.commands;
