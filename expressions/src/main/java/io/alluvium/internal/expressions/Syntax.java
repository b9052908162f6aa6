package io.alluvium.internal.expressions;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.alluvium.internal.errors.UsageException;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.Interval;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;

/**
 * The parse tree of a predicate. The grammar is Spark's own, because Spark writes CHECK constraints into tables, and
 * a parser of another dialect would read some of them differently without noticing.
 */
final class Syntax {
    static final int MAX_LENGTH = 1_000_000;
    static final int MAX_DEPTH = 100;

    private final CharStream source;
    private final ParserRuleContext root;

    Syntax(String sql) {
        if (sql.isBlank()) {
            throw new UsageException("it is empty");
        }
        if (sql.length() > MAX_LENGTH) {
            throw new UsageException("it has " + sql.length() + " characters, and the limit is " + MAX_LENGTH);
        }
        source = CharStreams.fromString(sql);
        // The grammar knows only capitals. Names and strings are taken from the source, by position.
        SqlBaseLexer lexer = new SqlBaseLexer(CharStreams.fromString(Ascii.toUpperCase(sql)));
        lexer.removeErrorListeners();
        CommonTokenStream tokens = new CommonTokenStream(lexer);
        tokens.fill();
        if (lexer.has_unclosed_bracketed_comment) {
            throw new UsageException("a comment is not closed");
        }
        checkBrackets(tokens);
        root = parse(tokens);
    }

    static UsageException tooDeep() {
        return new UsageException("it is nested more than " + MAX_DEPTH + " deep");
    }

    ParserRuleContext root() {
        return root;
    }

    /** A part of the predicate as it was typed. */
    String text(ParserRuleContext part) {
        return source.getText(Interval.of(part.start.getStartIndex(), part.stop.getStopIndex()));
    }

    /** An identifier without its backticks. */
    String name(ParserRuleContext identifier) {
        String text = text(identifier);
        return text.startsWith("`") ? text.substring(1, text.length() - 1).replace("``", "`") : text;
    }

    /** The grammar takes the word "user" for a function, whereas tables have columns of that name. */
    static boolean isColumn(ParserRuleContext part) {
        return part instanceof SqlBaseParser.ColumnReferenceContext
                || (part instanceof SqlBaseParser.CurrentLikeContext word && word.USER() != null);
    }

    Set<String> columnsIn(ParserRuleContext expression) {
        return ImmutableSortedSet.copyOf(
                String.CASE_INSENSITIVE_ORDER, Lists.transform(references(expression), this::name));
    }

    /** The names of top-level columns, from left to right. */
    static List<ParserRuleContext> references(ParserRuleContext expression) {
        Traverser<ParserRuleContext> tree = Traverser.forTree(part -> part.getRuleContexts(ParserRuleContext.class));
        return Streams.stream(tree.depthFirstPreOrder(expression))
                .filter(Syntax::isColumn)
                .toList();
    }

    UsageException unsupported(ParserRuleContext part) {
        return new UsageException(Ascii.truncate(text(part), 80, "...") + " is not supported");
    }

    /** The parser looks ahead through all brackets before it enters the first, so they are counted beforehand. */
    private static void checkBrackets(CommonTokenStream tokens) {
        int depth = 0;
        for (Token token : tokens.getTokens()) {
            depth += switch (token.getType()) {
                case SqlBaseLexer.LEFT_PAREN, SqlBaseLexer.LEFT_BRACKET -> 1;
                case SqlBaseLexer.RIGHT_PAREN, SqlBaseLexer.RIGHT_BRACKET -> -1;
                default -> 0;
            };
            if (depth > MAX_DEPTH) {
                throw tooDeep();
            }
        }
    }

    private ParserRuleContext parse(CommonTokenStream tokens) {
        SqlBaseParser parser = new SqlBaseParser(tokens);
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        try {
            // As in Spark, the quick mode goes first, and the exact one gets what that rejects.
            try {
                return parse(parser, PredictionMode.SLL);
            } catch (ParseCancellationException quickModeFailed) {
                return parse(parser, PredictionMode.LL);
            }
        } catch (ParseCancellationException e) {
            throw unexpected(
                    e.getCause() instanceof RecognitionException wrong
                            ? wrong.getOffendingToken()
                            : parser.getCurrentToken());
        } catch (StackOverflowError e) {
            throw tooDeep();
        }
    }

    private ParserRuleContext parse(SqlBaseParser parser, PredictionMode mode) {
        parser.reset();
        parser.getInterpreter().setPredictionMode(mode);
        SqlBaseParser.NamedExpressionContext whole = parser.singleExpression().namedExpression();
        if (whole.getChildCount() > 1) {
            // To the grammar a stray last word is an alias.
            throw unexpected(whole.stop);
        }
        return whole.expression();
    }

    private UsageException unexpected(Token token) {
        if (token.getType() == Token.EOF) {
            return new UsageException("it ends too early");
        }
        String word = source.getText(Interval.of(token.getStartIndex(), token.getStopIndex()));
        return new UsageException("there is an unexpected " + Ascii.truncate(word, 40, "...") + " at character "
                + (token.getStartIndex() + 1) + ". Text goes in 'single quotes', and an unusual name in `backticks`");
    }
}
