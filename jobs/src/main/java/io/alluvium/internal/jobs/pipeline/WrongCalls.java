package io.alluvium.internal.jobs.pipeline;

import com.google.common.base.CharMatcher;
import io.alluvium.internal.errors.Spelling;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Words for a command line that does not parse. */
public final class WrongCalls {
    private WrongCalls() {}

    /** A parser that prints no warnings of its own. They repeat an option's value, which may be a password. */
    public static CommandLine quietParser(Object command) {
        CommandLine.tracer().setLevel(CommandLine.TraceLevel.OFF);
        return new CommandLine(command);
    }

    public static String explain(ParameterException wrongCall) {
        CommandSpec command = wrongCall.getCommandLine().getCommandSpec();
        return cause(wrongCall, command) + " See '" + command.qualifiedName() + " --help'.";
    }

    private static String cause(ParameterException wrongCall, CommandSpec command) {
        if (wrongCall instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            return unknown(unmatched.getUnmatched().get(0), command);
        }
        if (wrongCall.getArgSpec() instanceof OptionSpec option
                && option.typeInfo().isMap()) {
            // The parser's own words would repeat the value, which may be a password.
            return option.longestName() + " takes KEY=VALUE, with no spaces around the equals sign.";
        }
        String message = CharMatcher.is('.').trimTrailingFrom(String.valueOf(wrongCall.getMessage()));
        return message.replaceFirst("is not (an int|a long)$", "is not a whole number in plain digits") + ".";
    }

    /** Repeats only the first stray word, up to its equals sign, since what follows may be a password. */
    private static String unknown(String argument, CommandSpec command) {
        String word = argument.split("=", 2)[0];
        if (word.startsWith("-")) {
            return "Unknown option '" + word + "'."
                    + Spelling.hint(word, command.optionsMap().keySet());
        }
        if (command.parent() == null) {
            return "Unknown command '" + word + "'."
                    + Spelling.hint(word, command.subcommands().keySet());
        }
        return "Unexpected argument '" + word + "'. A value with spaces needs quotes.";
    }
}
