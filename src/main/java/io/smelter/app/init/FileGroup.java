package io.smelter.app.init;

import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import io.smelter.error.Problem;
import io.smelter.project.Format;
import io.smelter.source.archive.ZipArchive;
import io.smelter.source.archive.ZipStore;
import io.smelter.source.input.DataFile;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.FileListing;
import io.smelter.source.store.LocalFolder;
import io.smelter.source.store.StoredFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files that are drafted together: one file, or all the parts of a table that Hive, Spark or DuckDB wrote. Those lie in
 * folders such as {@code year=2025}, or are named like {@code part-00000}.
 *
 * @param glob matches just these files, from the data folder
 * @param path what the table is named after: the file, or the folder above the partitions
 */
record FileGroup(String glob, String path) {

    private static final Pattern PARTITION = Pattern.compile("(?<![^/])([^/=]+)=[^/]*/");
    private static final Pattern PART_FILE = Pattern.compile("part-(\\w-)?\\d{5}.*");
    private static final String EXTENSION = "(?i)(?<=[^/])(\\.[^./]*)?(\\.(gz|bz2|zst))?$";

    /**
     * Groups the files, after replacing each zip by its entries.
     *
     * @param notes takes what was passed over
     * @param problems takes the reason for each zip or table that cannot be drafted
     */
    static List<FileGroup> of(DataFolder data, Spool spool, Consumer<String> notes, Consumer<Problem> problems) {
        List<FileGroup> groups = new ArrayList<>();
        Map<String, List<String>> byTable = new LinkedHashMap<>();
        for (String file : data.files()) {
            try {
                List<String> files =
                        ZipArchive.isZipName(file) ? entries(data.path(), file, spool, notes) : List.of(file);
                files.forEach(each -> byTable.computeIfAbsent(tableGlob(each), glob -> new ArrayList<>())
                        .add(each));
            } catch (Failure e) {
                problems.accept(PlacedFailure.problemOf(e, new Place(file, 0)));
            }
        }
        byTable.forEach((glob, files) -> {
            String folder = folderOf(files.get(0));
            if (Stream.of("_delta_log", ".hoodie")
                    .anyMatch(
                            log -> Files.isDirectory(data.path().resolve(folder).resolve(log)))) {
                problems.accept(
                        new Problem(
                                new Place(glob, 0),
                                ErrorCode.MALFORMED_INPUT,
                                "This is a Delta or Hudi table, whose files also hold its old and deleted rows. Export it as plain Parquet."));
            } else if (glob.equals(literal(files.get(0)))) {
                groups.add(new FileGroup(glob, files.get(0)));
            } else {
                groups.addAll(tables(data.path(), glob, files));
            }
        });
        return groups;
    }

    /** Gives the entries of known formats, or else all. The zip itself stands for its only entry, whose name may then change. */
    private static List<String> entries(Path folder, String zip, Spool spool, Consumer<String> notes) {
        LocalFolder store = new LocalFolder(folder);
        ZipStore zips = new ZipStore(store, spool);
        try {
            List<String> all = FileListing.of(store, literal(zip)).files().stream()
                    .flatMap(file -> zips.matching(file, "**").stream())
                    .map(StoredFile::name)
                    .toList();
            List<String> known = all.stream()
                    .filter(name -> Format.ofFileName(name).isPresent())
                    .toList();
            if (all.size() <= 1 || known.isEmpty()) {
                return all.size() <= 1 ? List.of(zip) : all;
            }
            DataFolder.noteOnUnknown(all.stream()
                            .filter(name -> Format.ofFileName(name).isEmpty())
                            .toList())
                    .ifPresent(notes);
            return known;
        } finally {
            zips.release();
        }
    }

    /** Gives the glob for all the parts of the file's table. */
    private static String tableGlob(String file) {
        String folder = literal(file.substring(0, file.lastIndexOf('/') + 1));
        Matcher partitions = PARTITION.matcher(folder);
        if (partitions.find()) {
            return partitions.replaceAll("$1=*/") + "*" + extension(file);
        }
        return PART_FILE.matcher(baseName(file)).matches() ? folder + "part-*" + extension(file) : literal(file);
    }

    /**
     * Makes one table of the parts, or several where each partition has files of several names, as in orders.csv and
     * customers.csv. If the user has named only some of the parts, each is a table.
     */
    private static List<FileGroup> tables(Path data, String glob, List<String> files) {
        boolean isInZip = fold(glob).contains(".zip/");
        if (!isInZip && DataFile.matching(data, glob).size() != files.size()) {
            String own = literal(files.get(0).replaceFirst("[^/]*$", "")) + baseName(glob);
            return files.size() > 1
                            && DataFile.matching(data, own).stream()
                                    .map(DataFile::name)
                                    .toList()
                                    .equals(files)
                    ? List.of(new FileGroup(own, folderOf(files.get(0))))
                    : files.stream()
                            .map(file -> new FileGroup(literal(file), file))
                            .toList();
        }
        List<String> stems = files.stream().map(FileGroup::stem).distinct().toList();
        boolean areRandom = stems.stream().anyMatch(stem -> stem.matches("[a-f-]*"));
        long folders = files.stream()
                .map(file -> file.replaceFirst("[^/]*$", ""))
                .distinct()
                .count();
        if (stems.size() == 1 || areRandom || folders == files.size()) {
            return List.of(new FileGroup(glob, folderOf(files.get(0))));
        }
        return stems.stream()
                .map(stem -> new FileGroup(
                        glob.replaceFirst("[^/]*$", "")
                                + literal(stem)
                                + (stem.endsWith(extension(glob)) ? "" : "[0-9]*" + extension(glob)),
                        folderOf(files.get(0)) + "/" + stem))
                .toList();
    }

    /** Gives the file's name up to its first digit. */
    private static String stem(String file) {
        String name = baseName(file);
        return bare(name).matches("\\D*") ? name : name.replaceFirst("\\d.*", "");
    }

    /** Gives the folder above the file's partitions, or else its own. */
    private static String folderOf(String file) {
        Matcher partition = PARTITION.matcher(file);
        return file.substring(0, Math.max(0, partition.find() ? partition.start() - 1 : file.lastIndexOf('/')));
    }

    private static String baseName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    private static String bare(String path) {
        return path.replaceFirst(EXTENSION, "");
    }

    private static String extension(String path) {
        return path.substring(bare(path).length());
    }

    /** Escapes a path as a glob. A backslash becomes ?, since it would be taken for Windows's folder separator. */
    private static String literal(String path) {
        return path.replaceAll("[*?\\[{]", "[$0]").replace('\\', '?');
    }

    /** Gives the candidates for the table's name, best first. */
    List<String> labels(Path data) {
        String whole = path.isEmpty() ? String.valueOf(data.getFileName()) : path;
        return List.of(baseName(bare(whole)), bare(whole), whole.replaceFirst("(?i)\\.(gz|bz2|zst)$", ""));
    }
}
