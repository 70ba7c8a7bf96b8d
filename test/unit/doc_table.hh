// Tables in docs/, which tests hold the code to.
#pragma once
#include <filesystem>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

namespace testbed {

using Row = std::vector<std::string>;

/// The cells of the first table whose head starts with `start`, that head included; or nothing.
inline std::vector<Row> table_in(const std::filesystem::path& page, const std::string& start) {
    static const std::regex cell(R"(\| ([^|]*) (?=\|))");
    std::ifstream text(page);
    std::vector<Row> rows;
    for (std::string line; std::getline(text, line);) {
        if (rows.empty() && line.rfind(start, 0) != 0)
            continue;
        if (line.empty())
            break;
        const Row row(std::sregex_token_iterator(line.begin(), line.end(), cell, 1), {});
        if (!row.empty()) // the line under the head has no cells
            rows.push_back(row);
    }
    return rows;
}

inline bool names_scheme(const std::string& cell, const std::string& scheme) {
    return cell.find('`' + scheme + '`') != std::string::npos;
}

} // namespace testbed
