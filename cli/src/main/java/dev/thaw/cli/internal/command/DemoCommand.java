package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.demo.Demo;
import picocli.CommandLine.Command;

@Command(
    name = "demo",
    description = "Stream changes into a table and out again, in a temporary folder.",
    footer = "  thaw demo")
final class DemoCommand extends FlinkCommand {

  @Override
  int run() throws Exception {
    CtrlC.interrupts(() -> Demo.run(thaw.streams().out()));
    return 0;
  }
}
