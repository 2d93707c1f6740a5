/**
 * Turns files into a table's rows for {@code thaw load}. A first pass learns each file's columns
 * and spellings ({@code FileSurvey}), and a second converts its rows. Start with {@code LoadPlan}.
 */
package dev.thaw.cli.internal.input.load;
