package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Reads a YAML file whose keys are the options of {@code ingest}. Values are taken as they are written, never as YAML
 * would type them, so that {@code off} and {@code 010} mean what they mean after a flag.
 */
final class PipelineFile {
    /** One use of an option; {@code place} is its file and line. */
    record Entry(OptionSpec option, String value, String place) {}

    private static final int MAX_DEPTH = 10;
    private static final Set<String> PATHS =
            Set.of("--table", "--dead-letters", "--schema", "--kafka-config", "--storage-config");

    /** These expand their values themselves, and a variable's value must not be expanded again. */
    private static final Set<String> SELF_EXPANDING = Set.of("--kafka", "--registry-option", "--storage");

    private final Path file;
    private final Map<String, OptionSpec> options = new TreeMap<>();
    private final List<Entry> entries = new ArrayList<>();

    PipelineFile(Path file, List<OptionSpec> known) {
        this.file = file;
        known.forEach(option -> options.put(option.longestName().substring(2), option));
    }

    List<Entry> read() {
        if (!(parse() instanceof MappingNode root)) {
            throw new UsageException(
                    "The pipeline file " + file + " should hold one option per line, such as 'topic: orders'.");
        }
        Set<OptionSpec> seen = new HashSet<>();
        for (NodeTuple pair : root.getValue()) {
            OptionSpec option = option(pair.getKeyNode());
            if (!seen.add(option)) {
                throw wrong(pair.getKeyNode(), text(pair.getKeyNode()) + " is given twice. Keep one.");
            }
            Node value = pair.getValueNode();
            if (value.getTag().equals(Tag.NULL)) {
                continue;
            }
            if (option.typeInfo().isMap()) {
                addPairs(option, "", value, 0);
            } else {
                add(option, joined(value), value);
            }
        }
        return entries;
    }

    private Node parse() {
        LoaderOptions limits = new LoaderOptions();
        limits.setNestingDepthLimit(MAX_DEPTH);
        try {
            return new Yaml(limits).compose(new StringReader(TextFiles.read(file, "The pipeline file")));
        } catch (MarkedYAMLException e) {
            // The library's own message quotes the line, which may hold a secret.
            throw new UsageException(file + ", line " + (e.getProblemMark().getLine() + 1) + ": not valid YAML: "
                    + e.getProblem() + ". Indent with spaces, and quote a value that has ': ', '{' or '*' in it.");
        } catch (YAMLException e) {
            throw new UsageException(file + " is not valid YAML: " + e.getMessage() + ".", e);
        }
    }

    private OptionSpec option(Node key) {
        String written = text(key);
        String name = written.strip()
                .replaceFirst("^--", "")
                .replaceAll("(?<=[a-z])(?=[A-Z])|[_ .]", "-")
                .toLowerCase(Locale.ROOT);
        OptionSpec option = options.get(name);
        if (option == null) {
            String hint = Spelling.hint(name, options.keySet());
            throw wrong(
                    key,
                    "'" + written + "' is not an option of ingest." + hint + " alluvium ingest --help lists them.");
        }
        return option;
    }

    /** Takes {@code a.b: c}, {@code a: {b: c}} and a list of {@code a.b=c} alike. */
    private void addPairs(OptionSpec option, String key, Node node, int depth) {
        if (depth > MAX_DEPTH) {
            throw wrong(node, "keys are nested deeper than " + MAX_DEPTH + " levels, or an alias holds itself.");
        }
        if (node instanceof MappingNode mapping) {
            for (NodeTuple pair : mapping.getValue()) {
                String inner = (key.isEmpty() ? "" : key + ".") + text(pair.getKeyNode());
                addPairs(option, inner, pair.getValueNode(), depth + 1);
            }
        } else if (!key.isEmpty()) {
            add(option, key + "=" + joined(node), node);
        } else if (node instanceof SequenceNode list) {
            list.getValue().forEach(item -> addPairs(option, "", item, depth + 1));
        } else if (text(node).contains("=")) {
            add(option, text(node), node);
        } else {
            throw wrong(node, option.longestName().substring(2) + " takes indented 'key: value' lines.");
        }
    }

    private void add(OptionSpec option, String written, Node node) {
        String expanded = Environment.ofProcess().expand(written, place(node));
        String value = SELF_EXPANDING.contains(option.longestName()) ? written : expanded;
        if (PATHS.contains(option.longestName())) {
            value = besideTheFile(value);
        } else if (option.typeInfo().isBoolean()) {
            value = truth(value, node);
        }
        entries.add(new Entry(option, value, place(node)));
    }

    private String besideTheFile(String path) {
        if (path.startsWith("~/")) {
            return Path.of(System.getProperty("user.home"), path.substring(2)).toString();
        }
        return path.isEmpty() || path.matches("[A-Za-z][A-Za-z0-9+.-]+:/.*")
                ? path
                : file.resolveSibling(path).toString();
    }

    private String truth(String value, Node node) {
        return switch (value.strip().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> "true";
            case "false", "no", "off" -> "false";
            default -> throw wrong(node, "'" + value + "' should be true or false.");
        };
    }

    private String joined(Node node) {
        return node instanceof SequenceNode list
                ? String.join(",", list.getValue().stream().map(this::text).toList())
                : text(node);
    }

    private String text(Node node) {
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue().stripTrailing();
        }
        throw wrong(node, "expected a single value here. Quote it if it starts with '{' or '['.");
    }

    private UsageException wrong(Node node, String cause) {
        return new UsageException(place(node) + ": " + cause);
    }

    private String place(Node node) {
        return file + ", line " + (node.getStartMark().getLine() + 1);
    }
}
