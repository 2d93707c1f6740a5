/**
 * The procedures that {@code CALL sys.<name>} runs. To add one, write a record like {@link
 * AlterTable}, whose {@code call} method declares the arguments and the result, and add one line to
 * the list in {@link Procedures#of}.
 */
package dev.thaw.flink.sql.internal.procedure;
