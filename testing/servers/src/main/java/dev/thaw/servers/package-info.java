/**
 * Starts temporary servers on loopback for tests and examples: in Docker if an engine answers, and
 * as local processes otherwise. Start with {@code TemporaryServer}, and {@code Postgres} as an
 * example of it. {@code Relay} injects network faults.
 */
package dev.thaw.servers;
