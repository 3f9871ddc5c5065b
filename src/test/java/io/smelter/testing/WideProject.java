package io.smelter.testing;

/** 500 tables in three layers. Each model reads two tables of the layer before it. */
public final class WideProject {
    public static final int TABLES = 500;

    private static final int BRONZE = 200;
    private static final int SILVER = 200;

    private WideProject() {}

    public static Sandbox in(Sandbox sandbox) {
        sandbox.data("one.csv", "id\n1\n");
        for (int i = 0; i < BRONZE; i++) {
            sandbox.project("bronze/t" + i + ".yaml", "source: {file: one.csv}\ncolumns: {id: int}\n");
        }
        for (int i = 0; i < SILVER; i++) {
            sandbox.project("silver/t" + i + ".sql", join("bronze", i, (i * 7 + 3) % BRONZE));
        }
        for (int i = 0; i < TABLES - BRONZE - SILVER; i++) {
            sandbox.project("gold/t" + i + ".sql", join("silver", i * 2, (i * 11 + 5) % SILVER));
        }
        return sandbox;
    }

    private static String join(String layer, int one, int other) {
        return "select a.id from " + layer + ".t" + one + " a join " + layer + ".t" + other + " b on b.id = a.id";
    }
}
