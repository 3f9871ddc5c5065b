package io.smelter.error;

import java.nio.file.Path;

/** A line of a project file; 0 stands for the file as a whole. */
public record Place(String file, int line) implements Message.Safe {

    /** How places name a file: by its path from a folder, with slashes on every system. */
    public static String fileName(Path folder, Path file) {
        return folder.relativize(file).toString().replace(file.getFileSystem().getSeparator(), "/");
    }

    /** The place of a text's nth line, when the text starts here. */
    public Place lineOfText(int nth) {
        return new Place(file, Math.max(line, 1) + nth - 1);
    }

    @Override
    public String toString() {
        return line > 0 ? file + ":" + line : file;
    }
}
