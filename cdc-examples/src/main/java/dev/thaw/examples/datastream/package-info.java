/**
 * An example of the DataStream API. {@code MaskedCopy} is the job to copy, and {@code Main} runs it
 * on sample data.
 */
package dev.thaw.examples.datastream;
