/**
 * Converts the values in files exactly to Flink's types. Start with {@code Converters}, which has
 * one case per type.
 */
package dev.thaw.cli.internal.input.value;
