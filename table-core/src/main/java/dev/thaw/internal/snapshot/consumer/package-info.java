/**
 * A read's progress, in the form in which Flink's state and the table store it. Start with {@link
 * Lane}; {@link NamedConsumer} is the property and tags of a read with a {@code consumer-id}.
 */
package dev.thaw.internal.snapshot.consumer;
