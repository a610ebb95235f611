"""Language model back ends behind one interface."""
