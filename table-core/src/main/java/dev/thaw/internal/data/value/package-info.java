/**
 * Single values: partition values, bounds and literals, their transforms, and their conversion to
 * the Java API's values. Start with {@code Scalars}.
 */
package dev.thaw.internal.data.value;
