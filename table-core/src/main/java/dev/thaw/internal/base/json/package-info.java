/** JSON parsing with errors that name the field. {@code Json} is the only class. */
package dev.thaw.internal.base.json;
