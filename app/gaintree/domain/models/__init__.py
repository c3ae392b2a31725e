"""A fitted model: its trees and features, its document and its explanations."""
