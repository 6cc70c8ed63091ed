from line_counts;
