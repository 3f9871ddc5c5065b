package io.smelter;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.smelter.load.writer.TableWriters;
import io.smelter.project.Source;
import io.smelter.project.Write;
import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Address;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The package order of docs/architecture.md. */
class ArchitectureTest {
    private static final List<String> ORDER = List.of(
            "error", "sql", "project", "warehouse", "control", "source", "load", "run", "app", "metrics", "api", "cli");
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location ->
                    !location.matches(Pattern.compile(".*/(suite|testing|bench|soak|chart)/.*|.*(Test|IT)[$.].*")))
            .importPackages("io.smelter");

    private static String[] packages(List<String> names) {
        return names.stream().map(name -> "io.smelter." + name + "..").toArray(String[]::new);
    }

    @Test
    void importsPointOneWay() {
        classes().should().resideInAnyPackage(packages(ORDER)).check(PRODUCT);
        for (int i = 1; i < ORDER.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(ORDER.subList(0, i)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(ORDER.subList(i, ORDER.size())))
                    .check(PRODUCT);
        }
    }

    @Test
    void noPackageBelowThoseIsInACycle() {
        slices().matching("io.smelter.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyTheApiAndTheCommandsKnowQuarkus() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of("api", "cli")))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.quarkus..", "jakarta..", "io.vertx..")
                .check(PRODUCT);
    }

    @Test
    void loadLogicNeverAsksWhichEngineItHas() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(List.of("load", "run")))
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Engine.class, Address.class)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("org.duckdb..", "com.microsoft..", "io.smelter.warehouse.*..")
                .check(PRODUCT);
    }

    @Test
    void loadLogicAsksForTraitsAndNeverWhichSourceOrWriteModeItHas() {
        DescribedPredicate<JavaClass> kind = DescribedPredicate.describe(
                "kinds of source or write mode",
                type -> Stream.of(Source.class, Write.class)
                        .anyMatch(base -> type.isAssignableTo(base) && !type.isEquivalentTo(base)));
        noClasses()
                .that()
                .resideInAnyPackage(packages(List.of("load", "run")))
                .and(not(JavaClass.Predicates.belongToAnyOf(TableWriters.class)))
                .and()
                .doNotHaveSimpleName("ScriptWriter")
                .should()
                .dependOnClassesThat(kind)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        packages(List.of("source.csv", "source.json", "source.grid", "source.parquet", "source.jdbc")))
                .check(PRODUCT);
    }

    @Test
    void loadLogicHasTheEngineQuoteItsNames() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(List.of("load", "run")))
                .should()
                .callMethod(Names.class, "quote", String.class)
                .orShould()
                .callMethod(TableName.class, "quoted")
                .check(PRODUCT);
    }
}
