select max(file) > 0 as several from all_lines;
