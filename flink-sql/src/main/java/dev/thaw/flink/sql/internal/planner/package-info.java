/**
 * Everything that depends on how Flink's planner works inside, because no public interface tells a
 * connector what it needs to know. Start with the three ways in: {@link ParsedStatements} sees a
 * statement's text, {@link OptimizerStep} its logical plan, and {@link UpdatingInput} its
 * operators.
 *
 * <p>Code here must stay safe on a Flink that has renamed or reordered its internals: it allows
 * only what it recognises, and otherwise refuses with {@link Planner#unknown} or takes a slower way
 * that is always right. Its tests have the JUnit tag {@code planner}, and run on every supported
 * Flink version.
 */
package dev.thaw.flink.sql.internal.planner;
