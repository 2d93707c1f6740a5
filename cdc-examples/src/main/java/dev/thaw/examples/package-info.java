/**
 * The Java parts of the examples; most of each example is SQL in the folders of {@code
 * cdc-examples}. Start with the README there, or with {@code datastream.MaskedCopy}.
 */
package dev.thaw.examples;
