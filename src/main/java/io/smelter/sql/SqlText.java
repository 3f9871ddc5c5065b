package io.smelter.sql;

import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A user's SQL, with what Smelter needs to know of it. Every change keeps line numbers as they are. */
public final class SqlText {
    /** A stretch that is sent at once, and the line of the whole text on which it starts. */
    public record Batch(SqlText sql, int line) {

        /** Its statements, where each stands by itself. T-SQL's share their variables, so its batch stays whole. */
        public List<Batch> statements() {
            return sql.engine == Engine.SQLSERVER ? List.of(this) : sql.split(sql.statementEnds()::contains, line);
        }
    }

    /** Other text for the characters from {@code start} up to {@code end}. */
    public record Edit(int start, int end, String replacement) {}

    private static final Set<String> AFTER_TABLE_REFERENCE = Set.of("""
            anti asof begin commit cross declare delete drop else end except exec execute fetch for from full go group
            having if inner insert intersect into join left limit merge natural offset on option order outer output
            pivot positional print qualify return returning right rollback select semi set tablesample truncate union
            unpivot update using values when where while window with""".split("\\s+"));

    private final String text;
    private final Engine engine;
    private final List<Token> tokens;

    public SqlText(String text, Engine engine) {
        this.text = text;
        this.engine = engine;
        this.tokens = Lexer.tokens(text, engine);
    }

    public String text() {
        return text;
    }

    public Engine engine() {
        return engine;
    }

    public List<Token> tokens() {
        return tokens;
    }

    /** Gives the text without comments and spacing, which decides whether its logic has changed. */
    public String essence() {
        return tokens.stream()
                .map(token -> text.substring(token.start(), token.end()))
                .collect(joining(" "));
    }

    public List<Token> params() {
        return tokens.stream().filter(token -> token.kind() == Token.Kind.PARAM).toList();
    }

    /** Says whether a column or other object of this name may be meant anywhere. */
    public boolean names(String name) {
        return tokens.stream().anyMatch(token -> token.isName() && token.text().equalsIgnoreCase(name));
    }

    /** Lists every dotted name, and every bare one that stands where a table or a function would and is no CTE. */
    public List<Mention> mentions() {
        Set<String> ctes = cteNames();
        List<Mention> mentions = new ArrayList<>();
        // The clause that each open parenthesis is in. With none, a from is that of extract(year from day).
        Map<Integer, String> clauseAtDepth = new HashMap<>(Map.of(0, "select"));
        for (int i = 0; i < tokens.size(); i++) {
            Token first = tokens.get(i);
            String clause = clauseAtDepth.get(first.depth());
            boolean opensFrom = first.is("from") && (clause != null || is(i - 1, "(")) && !is(i - 1, "distinct");
            if (opensFrom || first.isAny("select", "where", "group", "order", "having", "window", "qualify")) {
                clauseAtDepth.put(first.depth(), fold(first.text()));
            } else if (first.is("(")) {
                clauseAtDepth.remove(first.depth() + 1);
            }
            if (!first.isName() || is(i - 1, ".")) {
                continue;
            }
            boolean rowSource =
                    is(i - 1, "join", "apply", "pivot", "unpivot") || ("from".equals(clause) && is(i - 1, "from", ","));
            if (is(i + 1, ".")) {
                dotted(i, rowSource).ifPresent(mentions::add);
            } else if ((rowSource || is(i - 1, "exec", "execute") || is(i + 1, "("))
                    && !ctes.contains(fold(first.text()))) {
                mentions.add(mention(null, engine.defaultSchema(), first, first, rowSource));
            }
        }
        return mentions;
    }

    /** Says whether it starts as a query does, and so can stand inside another. */
    public boolean isQuery() {
        return is(0, "select", "with", "from", "values", "pivot", "unpivot", "(");
    }

    private Optional<Mention> dotted(int i, boolean rowSource) {
        Token first = tokens.get(i);
        if (is(i + 2, ".") && isName(i + 3)) {
            return Optional.of(
                    mention(first.text(), engine.defaultSchema(), tokens.get(i + 2), tokens.get(i + 3), rowSource));
        }
        if (!isName(i + 2)) {
            return Optional.empty();
        }
        Token second = tokens.get(i + 2);
        return Optional.of(
                is(i + 3, ".") && isName(i + 4)
                        ? mention(first.text(), second.text(), second, tokens.get(i + 4), rowSource)
                        : mention(null, first.text(), first, second, rowSource));
    }

    private static Mention mention(
            @Nullable String database, String schema, Token first, Token last, boolean rowSource) {
        return new Mention(
                database, new TableName(schema, last.text()), first.start(), last.end(), first.line(), rowSource);
    }

    private Set<String> cteNames() {
        Set<String> names = new HashSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (isName(i) && is(i - 1, "with", "recursive", ",")) {
                int next = is(i + 1, "(") ? closing(i + 1) + 1 : i + 1;
                if (is(next, "as") && is(next + 1, "(", "materialized", "not")) {
                    names.add(fold(tokens.get(i).text()));
                }
            }
        }
        return names;
    }

    /** The view, function or procedure that each {@code create} here makes. */
    public List<TableName> creates(String... kinds) {
        List<TableName> created = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (is(i - 1, "create", "alter", "replace") && is(i, kinds)) {
                int name = is(i + 1, "if") ? i + 4 : i + 1;
                if (isName(name)) {
                    created.add(
                            is(name + 1, ".")
                                    ? dotted(name, false).map(Mention::name).orElseGet(() -> bare(name))
                                    : bare(name));
                }
            }
        }
        return created;
    }

    private TableName bare(int i) {
        return new TableName(engine.defaultSchema(), tokens.get(i).text());
    }

    /** The index of the parenthesis that closes the one at {@code open}. */
    public int closing(int open) {
        int i = open + 1;
        while (i < tokens.size() && tokens.get(i).depth() > tokens.get(open).depth()) {
            i++;
        }
        return i;
    }

    /** Says whether there is a token at this index, and it is one of these. */
    public boolean is(int index, String... keywordsOrSymbols) {
        return index >= 0 && index < tokens.size() && tokens.get(index).isAny(keywordsOrSymbols);
    }

    private boolean isName(int index) {
        return index < tokens.size() && tokens.get(index).isName();
    }

    /** Says whether this word, after a table's name, starts the next clause or statement, and so is not the table's alias. */
    public static boolean endsTableReference(String word) {
        return AFTER_TABLE_REFERENCE.contains(fold(word));
    }

    /** The same for a token. A name in quotes is always an alias. */
    public static boolean endsTableReference(Token token) {
        return token.kind() == Token.Kind.WORD && endsTableReference(token.text());
    }

    /** The text from one token up to, but without, another. */
    public SqlText slice(int from, int to) {
        return with(
                from < to
                        ? text.substring(
                                tokens.get(from).start(), tokens.get(to - 1).end())
                        : "");
    }

    /** Splits the text into the batches between {@code GO} lines. */
    public List<Batch> batches() {
        return split(this::isGo, 1);
    }

    private List<Batch> split(IntPredicate isSeparator, int firstLine) {
        List<Batch> batches = new ArrayList<>();
        int start = 0;
        int line = firstLine;
        for (int i = 0; i < tokens.size(); i++) {
            if (isSeparator.test(i)) {
                Token separator = tokens.get(i);
                batches.add(new Batch(with(text.substring(start, separator.start())), line));
                start = is(i, "go") && is(i + 1, ";") ? tokens.get(i + 1).end() : separator.end();
                line = firstLine + separator.line() - 1;
            }
        }
        batches.add(new Batch(with(text.substring(start)), line));
        batches.removeIf(batch -> batch.sql().tokens.stream().allMatch(token -> token.is(";")));
        return batches;
    }

    /** Finds the semicolons that end statements: not those in parentheses or in a function's {@code begin atomic … end}. */
    private Set<Integer> statementEnds() {
        Set<Integer> ends = new HashSet<>();
        int blocks = 0;
        for (int i = 0; i < tokens.size(); i++) {
            if ((is(i, "atomic") && is(i - 1, "begin")) || (blocks > 0 && is(i, "case"))) {
                blocks++;
            } else if (blocks > 0 && is(i, "end")) {
                blocks--;
            } else if (blocks == 0 && is(i, ";") && tokens.get(i).depth() <= 0) {
                ends.add(i);
            }
        }
        return ends;
    }

    private boolean isGo(int i) {
        int line = tokens.get(i).line();
        int next = is(i + 1, ";") && tokens.get(i + 1).line() == line ? i + 2 : i + 1;
        return is(i, "go")
                && tokens.get(i).depth() == 0
                && (i == 0
                        || text.substring(tokens.get(i - 1).end(), tokens.get(i).start())
                                .contains("\n"))
                && (next == tokens.size() || tokens.get(next).line() > line);
    }

    /** Removes the semicolons, comments and {@code GO} around it, so that it can stand inside another statement. */
    public SqlText trimmed() {
        int first = 0;
        int last = tokens.size() - 1;
        while (last >= 0 && (is(last, ";") || isGo(last))) {
            last--;
        }
        while (first <= last && is(first, ";")) {
            first++;
        }
        if (first > last) {
            return with("");
        }
        Token start = tokens.get(first);
        return with("\n".repeat(start.line() - 1)
                + text.substring(start.start(), tokens.get(last).end()));
    }

    /** Replaces each param that the map has, by lower-case name, with its SQL. */
    public SqlText withParams(Map<String, String> sqlByParam) {
        List<Edit> edits = new ArrayList<>();
        for (Token param : params()) {
            String sql = sqlByParam.get(fold(param.text()));
            if (sql != null) {
                edits.add(new Edit(param.start(), param.end(), sql));
            }
        }
        return edited(edits);
    }

    /** An edit that puts text before a token. */
    public Edit before(int token, String addition) {
        return new Edit(tokens.get(token).start(), tokens.get(token).start(), addition);
    }

    public Edit after(int token, String addition) {
        return new Edit(tokens.get(token).end(), tokens.get(token).end(), addition);
    }

    /** An edit of the tokens from one up to, but without, another. */
    public Edit replacing(int from, int to, String replacement) {
        return new Edit(tokens.get(from).start(), tokens.get(to - 1).end(), replacement);
    }

    /** Applies edits that do not overlap. Additions at one place keep their order. */
    public SqlText edited(List<Edit> edits) {
        if (edits.isEmpty()) {
            return this;
        }
        StringBuilder result = new StringBuilder();
        int done = 0;
        for (Edit edit : edits.stream()
                .sorted(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end))
                .toList()) {
            result.append(text, done, edit.start()).append(edit.replacement());
            text.substring(edit.start(), edit.end())
                    .chars()
                    .filter(c -> c == '\n')
                    .forEach(result::appendCodePoint);
            done = edit.end();
        }
        return with(result.append(text, done, text.length()).toString());
    }

    private SqlText with(String otherText) {
        return new SqlText(otherText, engine);
    }

    @Override
    public String toString() {
        return text.strip();
    }

    /** Says whether it has a statement that begins or ends a transaction. */
    public boolean controlsTransactions() {
        Set<Integer> ends = statementEnds();
        return IntStream.range(0, tokens.size())
                .anyMatch(i -> (is(i, "commit", "rollback") && !is(i - 1, "on", "."))
                        || (is(i, "begin", "start") && is(i + 1, "tran", "transaction"))
                        || (engine != Engine.SQLSERVER
                                && is(i, "begin", "end", "abort")
                                && (i == 0 || ends.contains(i - 1))));
    }
}
