/**
 * Declares and reads options and table properties, and keeps secrets out of messages. Start with
 * {@code Option}. A new table property goes into {@code TableProperty}.
 */
package dev.thaw.internal.base.option;
