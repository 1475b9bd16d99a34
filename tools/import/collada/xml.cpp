#include "tools/import/collada/xml.h"

#include <pugixml.hpp>

struct xml_document {
    pugi::xml_document tree;
};

static pugi::xml_node node_of(const xml_element *element) {
    return pugi::xml_node(
        reinterpret_cast<pugi::xml_node_struct *>(const_cast<xml_element *>(element)));
}

static const xml_element *element_of(pugi::xml_node node) {
    return reinterpret_cast<const xml_element *>(node.internal_object());
}

static const xml_element *first_from(pugi::xml_node node, const char *name) {
    while (node &&
           (node.type() != pugi::node_element || (name && strcmp(node.name(), name) != 0))) {
        node = node.next_sibling();
    }
    return element_of(node);
}

xml_document *xml_parse(aabb_text content, const char **fault) {
    auto *document = new xml_document;
    const pugi::xml_parse_result parsed = document->tree.load_buffer(
        content.bytes, content.length, pugi::parse_default | pugi::parse_trim_pcdata);
    if (!parsed) {
        *fault = parsed.description();
        delete document;
        return nullptr;
    }
    return document;
}

void xml_free(xml_document *document) {
    delete document;
}

const xml_element *xml_root(const xml_document *document) {
    return element_of(document->tree.document_element());
}

const xml_element *xml_parent(const xml_element *element) {
    return element_of(node_of(element).parent());
}

const xml_element *xml_child(const xml_element *element, const char *name) {
    return first_from(node_of(element).first_child(), name);
}

const xml_element *xml_next(const xml_element *element, const char *name) {
    return first_from(node_of(element).next_sibling(), name);
}

const char *xml_name(const xml_element *element) {
    return node_of(element).name();
}

const char *xml_attribute(const xml_element *element, const char *name) {
    return node_of(element).attribute(name).value();
}

const xml_run *xml_first_run(const xml_element *element) {
    return element_of(node_of(element).first_child());
}

const xml_run *xml_next_run(const xml_run *run) {
    return element_of(node_of(run).next_sibling());
}

const char *xml_text(const xml_run *run) {
    return node_of(run).value();
}
