/**
 * Ends {@code mvn verify} with a list of the skipped tests. {@link dev.thaw.summary.SkippedTests}
 * reads it from the reports of Surefire and Failsafe.
 */
package dev.thaw.summary;
