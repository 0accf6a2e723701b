"""newssift"""
